<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-gridlab">
    <comment>gridlab session</comment>
    <icon name="gridlab"/>
    <glob pattern="*.gridlab"/>
  </mime-type>
</mime-info>
