"""Korean law as data: statutes, citations, the casebook, and its periods and fees."""
