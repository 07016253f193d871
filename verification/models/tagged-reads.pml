/* A reader of the transaction engine sees all of a commit or none, although it never writes.

   Each data word is tagged with the sequence number of the commit that wrote it. The reader starts
   again if it meets a tag newer than the sequence that it began at. If a commit was pending then,
   its words may not be in the data yet, so the reader takes them from the commit's log. Here every
   commit sets both data words to its own sequence, which is therefore what the reader must see.

   BROKEN  reads a pending commit without its log. */
byte sequence, entry[2], tag[2], value[2];
bit pending;

active proctype writer() {
  do
  :: sequence < 3 ->
     entry[0] = sequence + 1;
     entry[1] = sequence + 1;
     atomic { sequence++; pending = 1 }
     atomic { tag[0] = sequence; value[0] = entry[0] }
     atomic { tag[1] = sequence; value[1] = entry[1] }
     pending = 0
  :: else -> break
  od
}

active proctype reader() {
  byte began, seen[2], i;
  bit overlaid;
  atomic { began = sequence; overlaid = pending }
#ifdef BROKEN
  overlaid = 0;
#endif
  for (i : 0 .. 1) {
    if
    :: overlaid -> seen[i] = entry[i]
    :: else -> atomic { if :: tag[i] > began -> goto restart :: else -> seen[i] = value[i] fi }
    fi
  }
  if :: overlaid && (sequence != began || !pending) -> goto restart :: else fi;
  assert(seen[0] == began && seen[1] == began);
restart:
  skip
}
