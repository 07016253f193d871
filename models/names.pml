/* Two processes replace or create one name while a third deletes it, and any may stop for ever.
   A file must be retired before it loses the name, or its users would go on updating nothing.
   Process p's draft is file p, and file 1 has the name at first. -DBROKEN does not fence a deleter. */
#define NONE 0
#define DELETER 4
byte name = 1, claim[4];
bit draft[4], grave;

inline rename(to) {
  assert(name == NONE || claim[name] != NONE);
  name = to
}

inline finish(successor) {
  atomic { if :: draft[successor] -> draft[successor] = 0; rename(successor) :: else fi }
}

proctype replace(byte me) {
  byte file, seen;
  bit fenced;
  draft[me] = 1;
  do
  :: file = name;
     if
     :: file == NONE -> atomic { if :: name == NONE -> name = me; break :: else fi }
     :: else ->
        seen = claim[file];
        if
        :: seen == NONE || (seen == DELETER && fenced) ->
           if
           :: atomic { claim[file] == seen -> claim[file] = me } finish(me); break
           :: claim[file] != seen
           fi
        :: seen == DELETER && !fenced ->
#ifndef BROKEN
           grave = 0;
#endif
           fenced = 1
        :: else -> finish(seen)
        fi
     fi
  od
}

proctype delete() {
  byte file, seen;
  grave = 1;
  do
  :: file = name;
     seen = claim[file];
     if
     :: seen == NONE ->
        atomic { if :: claim[file] == NONE -> claim[file] = DELETER; break :: else fi }
     :: else -> finish(seen)
     fi
  od;
  atomic { if :: grave -> rename(NONE) :: else fi }
}

init { atomic { run replace(2); run replace(3); run delete() } }
