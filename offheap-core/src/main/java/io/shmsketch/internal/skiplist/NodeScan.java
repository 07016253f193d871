package io.shmsketch.internal.skiplist;

import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Visits every member of a skip list while writers go on. One long transaction would be restarted
 * for ever, so this reads a few nodes at a time, in the order of their numbers.
 *
 * <p>A member keeps its node for life, so the scan meets every member that stays throughout,
 * however its score moves. A scan in score order would not. A member that leaves and returns may be
 * met twice.
 */
public final class NodeScan {
  private static final int NODES_PER_READ = 16;

  /**
   * Reads one node, or returns null to skip it. It may be run again for the same node, and only its
   * last result counts.
   */
  public interface Reader<R> {
    @Nullable R read(Transaction transaction, int node);
  }

  private NodeScan() {}

  /** Passes what is read from the live nodes to {@code sink}, outside any transaction. */
  public static <R> void run(SkipList list, Reader<R> reader, Consumer<List<R>> sink) {
    Members members = list.members();
    Engine.Operation<List<R>> read =
        (tx, results, from, most) -> {
          results.clear();
          int end = (int) Math.min(from + most, members.nodesUsed(tx));
          for (int node = (int) from + 1; node <= end; node++) {
            R result = members.isLive(tx, node) ? reader.read(tx, node) : null;
            if (result != null) {
              results.add(result);
            }
          }
          return end;
        };
    List<R> results = new ArrayList<>();
    for (long from = 0; ; ) {
      long end = list.engine().tryRead(2, read, results, from, NODES_PER_READ);
      if (end == Engine.GAVE_UP) {
        end = list.engine().read(read, results, from, 1);
      }
      if (end <= from) {
        return;
      }
      sink.accept(results);
      from = end;
    }
  }
}
