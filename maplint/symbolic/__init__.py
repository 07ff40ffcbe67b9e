"""Values as polynomials over loop counters and work-item ids, and the questions that can be put to them."""
