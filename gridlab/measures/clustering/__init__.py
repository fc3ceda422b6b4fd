"""The steps that find clusters in the rows."""
