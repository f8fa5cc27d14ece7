"""How sure the reader must be. docs/local-reader.md says how these were chosen."""

# Of what a passage shows
GRANTS = 0.85  # the kind of evidence that the line needs
GRANTS_IN_A_NOTE = 0.9  # the same, where there are few words to go by
NOTE_TOKENS = 50
DISPUTES = 0.999  # anything else, since that holds the line
DISPUTES_ALONE = 0.99  # and this by the encoder alone, to say that it gives no grounds at all
MAY_BE_WANTED = 0.02  # this much chance of the kind that it needs, and no other is believed
SAYS_NOTHING = 0.9
MAY_GRANT = 0.3  # beside another attachment that grants, this one's figures count too
MAY_REFUSE = 0.4
MAY_UNDERCHARGE = 0.15
UNDERCHARGES = 0.75  # the same, where it has such a word as "overbilled"
MAY_BE_ANOTHER_KIND = 0.9

# Of what a figure, a day or a name is
LIKELY = 0.5  # enough for a claim that agrees with the line
CERTAIN = 0.95  # enough for one that does not
RIVAL = 0.3  # one that disagrees leaves the line unread, beside one that agrees
LONE_RIVAL = 0.05  # the same, where none agrees
FAINT = 0.01  # the same, for a text's only date, unless a time of day comes with it
INSTRUCTS = 0.9  # words are addressed to the checker
