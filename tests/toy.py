"""A corpus and models small enough to overfit in a moment."""

import spacy
from spacy.training import Example
from thinc.api import fix_random_seed

SENTENCES = {
    "Senator Ada Quill spoke in Duluth.": {
        "Ada Quill": "/person/politician",
        "Duluth": "/location/city",
    },
    "Bo Marsh scored twice for the Otters.": {
        "Bo Marsh": "/person/athlete",
        "Otters": "/organization/team",
    },
    "The barge sank in the Danube.": {"Danube": "/location/river"},
    "Cy Fenn painted Lisbon at dusk.": {"Cy Fenn": "/person/artist", "Lisbon": "/location/city"},
    "Nothing happened that day.": {},
}
TEXT = next(iter(SENTENCES))

TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 1,
    "embed_size": 200,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": None,
}
MODELS = {
    "paper": {
        "@architectures": "spacy_fnet.PaperTyper.v1",
        "character_width": 16,
        "mention_width": 16,
        "context_width": 8,
        "joint_width": 32,
        "dropout": 0.0,
    },
    "fast": {
        "@architectures": "spacy_fnet.FastTyper.v1",
        "embedding_width": 16,
        "width": 8,
        "hidden_width": 16,
        "dropout": 0.0,
    },
    "cnn": {
        "@architectures": "spacy_fnet.FastTyper.v2",
        "embedding_width": 32,
        "width": 32,
        "depth": 2,
        "hidden_width": 32,
        "dropout": 0.0,
    },
    "tok2vec": {"@architectures": "spacy_fnet.Tok2VecTyper.v1", "tok2vec": TOK2VEC, "dropout": 0.0},
}


def examples(nlp, sentences=SENTENCES):
    made = []
    for text, names in sentences.items():
        spans = [
            (text.index(name), text.index(name) + len(name), path)
            for name, paths in names.items()
            for path in paths.split()
        ]
        made.append(Example.from_dict(nlp.make_doc(text), {"spans": {"fine_types": spans}}))
    return made


def train(nlp, data, steps=30):
    fix_random_seed(0)
    optimizer = nlp.initialize(lambda: data)
    optimizer.learn_rate = 0.01
    for _ in range(steps):
        nlp.update(data, sgd=optimizer)
    return nlp


def trained(model, sentences=SENTENCES, factory="fine_types", lang="en", steps=30, **settings):
    nlp = spacy.blank(lang)
    model = MODELS[model] if isinstance(model, str) else model
    nlp.add_pipe(factory, "fine_types", config={"model": model, **settings})
    return train(nlp, examples(nlp, sentences), steps)


def add_ruler(nlp):
    names = sorted({name for own in SENTENCES.values() for name in own})
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "NAME", "pattern": name} for name in names])
    return nlp


def types(doc):
    return {ent.text: ent._.fine_type for ent in doc.ents}
