"""Questions on paragraphs, and the ratings and answers that students give after reading."""
