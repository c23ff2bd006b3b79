"""Files to print or hand out: LaTeX, Markdown and CSV."""
