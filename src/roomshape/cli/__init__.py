"""The `roomshape` command."""
