"""Each command's options and help. They import their work late, so that `--help` is quick."""
