"""Three views of one Trace. Each gives a Scene: boxes and links, with no DOT in it."""
