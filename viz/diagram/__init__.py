"""Pictures: a view makes a Scene, the Scene becomes DOT, and Graphviz draws it."""
