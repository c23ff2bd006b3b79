"""The scalar path: networks and losses made of Values."""
