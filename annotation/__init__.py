"""Studies, their tasks and the evidence that people give: one function per action."""
