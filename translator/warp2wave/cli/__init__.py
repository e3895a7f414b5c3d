"""The commands: arguments and printing."""

ARGUMENTS = "warp2wave.arguments"  # the key of the command line in click's `meta`
