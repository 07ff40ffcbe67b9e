"""From polynomials to facts. Each module answers one kind of question."""
