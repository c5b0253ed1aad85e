-- With no ENGINE, the table is replicated where there are replicas.
CREATE TABLE visits (at DateTime, page String) ORDER BY at;
