"""The Report page chooses, previews and writes the manuscript."""
