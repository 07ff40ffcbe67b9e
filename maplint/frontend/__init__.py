"""From source text to a small typed tree, through libclang."""
