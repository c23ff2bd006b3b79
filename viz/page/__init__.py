"""The web page: one offline file."""
