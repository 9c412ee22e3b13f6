"""English words that show where a capitalised name starts or ends, in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = _words("""
    mr mrs ms miss dr prof professor sir dame lady lord president minister chancellor premier
    senator sen governor gov mayor secretary ambassador representative rep congressman
    congresswoman speaker judge justice chairman chairwoman chair ceo cfo director chief officer
    executive manager coach commissioner spokesman spokeswoman king queen prince princess emperor
    pope bishop archbishop cardinal reverend rev general gen admiral colonel col major captain capt
    lieutenant lt sergeant sgt commander marshal
""")
# Titles that come between an employer and a person: "Acme Chief Executive Jo Smith".
OFFICES = _words("president prime chairman chairwoman ceo cfo chief coach mayor governor senator")
MONTHS = _words("""
    january february march april may june july august september october november december
""")
DAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
BEFORE_MONTHS = _words("in of last next since until till early late mid during through every this")
# Stop words that are also names, and so may be the subject that opens a sentence.
NAME_LIKE_STOP_WORDS = _words("may will")
OPENERS = _words("""
    yesterday today tomorrow tonight later earlier despite unlike like near outside inside soon
    instead dear following visit ask meet tell thank contact welcome
""")
# Stop words that open many a name.
ORDINALS = _words("first second third one two three four five six top")
# What joins the capitalised words of one name, in English or borrowed by it.
LINKS = _words("of & de del della di da du von van der upon")
AFTER_SUBJECTS = _words("""
    's ’s is was has had will would did said says told met won lost spoke made took gave went came
    left led became wrote also
""")
