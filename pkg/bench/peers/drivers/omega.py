"""Searches an omindex database with Omega's defaults. Engine, in engines.go, has the arguments."""
import sys
import time

import xapian

verb, database = sys.argv[1], xapian.Database(sys.argv[2])
queries = sys.stdin.read().splitlines()
parser = xapian.QueryParser()
parser.set_database(database)
parser.set_stemmer(xapian.Stem("english"))
parser.set_stemming_strategy(parser.STEM_SOME)
parser.set_default_op(xapian.Query.OP_AND)
enquire = xapian.Enquire(database)


def top(query, flags=parser.FLAG_DEFAULT):
    try:
        enquire.set_query(parser.parse_query(query, flags))
    except xapian.QueryParserError:
        enquire.set_query(parser.parse_query(query, 0))
    return enquire.get_mset(0, 10)


if verb == "count":
    print(database.get_doccount(), "pages")
elif verb == "rank":
    for query in queries:
        hits = top(query, parser.FLAG_DEFAULT | parser.FLAG_SPELLING_CORRECTION)
        # As a visitor would, take "did you mean" when nothing was found.
        if hits.empty() and parser.get_corrected_query_string():
            hits = top(parser.get_corrected_query_string())
        records = (hit.document.get_data().decode(errors="replace") for hit in hits)
        print(*(record.split("\n")[0].removeprefix("url=") for record in records), sep="\t")
else:
    rounds, end = [], time.perf_counter() + float(sys.argv[4])
    while len(rounds) < int(sys.argv[5]) or time.perf_counter() < end:
        start = time.perf_counter()
        hits = sum(top(query).size() for query in queries)
        rounds.append(time.perf_counter() - start)
    print(min(rounds) / len(queries), hits)
