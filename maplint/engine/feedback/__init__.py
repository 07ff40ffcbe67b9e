"""What a run of the program or of its compiler showed. Only `--profile` and `--remarks` load it."""
