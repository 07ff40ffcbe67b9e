"""The built-in rules, one module each. A module's docstring is the rule's page."""
