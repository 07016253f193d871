package io.shmsketch.ordered;

import io.shmsketch.internal.Attachment;
import io.shmsketch.internal.CrashEffect;
import io.shmsketch.internal.Layout;
import io.shmsketch.internal.Parameter;
import io.shmsketch.internal.SketchType;
import io.shmsketch.internal.Spec;
import io.shmsketch.internal.txn.NodeLayout;
import java.util.List;

/** The body is a transaction engine whose data is a skip list. */
record SkipListLayout(NodeLayout nodes) implements Layout<SkipListSet> {
  static final int DEFAULT_MAX_KEY_BYTES = 64;

  static final SketchType<SkipListSet> TYPE =
      new SketchType<>(
          "sorted-set",
          SkipListSet.class,
          words -> of(words[0], words[1]),
          options ->
              Spec.of(
                  of(
                      options.integer("capacity"),
                      options.integer("max-key-bytes", DEFAULT_MAX_KEY_BYTES))));

  static SkipListLayout of(long capacity, long maxKeyBytes) {
    return new SkipListLayout(NodeLayout.of(capacity, maxKeyBytes, 0));
  }

  @Override
  public SketchType<SkipListSet> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return nodes.parameters();
  }

  @Override
  public long bodyBytes() {
    return nodes.bodyBytes();
  }

  @Override
  public int maxKeyBytes() {
    return nodes.maxKeyBytes();
  }

  @Override
  public String accuracy() {
    return "exact, for up to " + nodes.capacity() + " members";
  }

  @Override
  public CrashEffect crashEffect() {
    return CrashEffect.TORN;
  }

  @Override
  public SkipListSet attach(Attachment attachment) {
    return new SkipListSet(attachment, nodes);
  }
}
