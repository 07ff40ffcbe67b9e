"""How the work-items of a kernel differ, and what that does to barriers, branches and the memory system."""
