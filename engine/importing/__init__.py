"""An import brings images, masks and pathology into a project, without identifiers."""
