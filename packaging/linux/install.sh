#!/bin/sh
# Put this bundle into the user's menu, and open .gridlab files with it. --remove undoes that.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$share/applications/gridlab.desktop
type=$share/mime/packages/gridlab.xml
icon=$share/icons/hicolor/256x256/apps/gridlab.png

case ${1-} in
"")
    install -Dm644 "$here/gridlab.xml" "$type"
    install -Dm644 "$here/gridlab.png" "$icon"
    # A desktop entry unescapes a command twice: as a string, and as a quoted argument.
    program=$(printf %s "${here%/*}/gridlab" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    mkdir -p "${entry%/*}"
    {
        grep -v ^Exec= "$here/gridlab.desktop"
        printf 'Exec="%s" %%F\n' "$program"
    } >"$entry"
    ;;
--remove) rm -f "$entry" "$type" "$icon" ;;
*)
    echo "usage: $0 [--remove]" >&2
    exit 2
    ;;
esac
update-mime-database "$share/mime"
update-desktop-database "$share/applications"
