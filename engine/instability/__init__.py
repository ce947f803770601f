"""This package says and draws how far any model's answers move when it is trained again."""
