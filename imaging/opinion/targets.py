"""Lists what each member of the ensemble predicts, in the order of its outputs."""

TERMS = {
    "shape": ("oval", "round", "irregular"),
    "margin": ("circumscribed", "indistinct", "angular", "microlobulated", "spiculated"),
    "echo_pattern": (
        "anechoic",
        "hyperechoic",
        "complex cystic and solid",
        "hypoechoic",
        "isoechoic",
        "heterogeneous",
    ),
    "posterior": ("none", "enhancement", "shadowing", "combined"),
}
"""These are the terms of the 5th edition's lexicon."""

TARGETS = (
    ("pathology", "malignant"),
    *(("category", least) for least in ("3", "4", "5")),
    *(("histology", kind) for kind in ("cyst", "fibroadenoma")),
    *((descriptor, term) for descriptor, terms in TERMS.items() for term in terms),
)
"""Each is a question of yes or no. Category and histology only help the training along."""
MALIGNANT = TARGETS.index(("pathology", "malignant"))
