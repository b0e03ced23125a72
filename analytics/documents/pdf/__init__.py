"""A PDF becomes pictures of its pages, under a transparent layer of paragraphs."""
