"""This analysis says how well the readers themselves tell cancers from benign lesions."""
