package io.shmsketch.frequency;

import io.shmsketch.internal.Attachment;
import io.shmsketch.internal.CrashEffect;
import io.shmsketch.internal.Layout;
import io.shmsketch.internal.Parameter;
import io.shmsketch.internal.SketchType;
import io.shmsketch.internal.Spec;
import io.shmsketch.internal.txn.NodeLayout;
import java.util.List;

/** The body is a transaction engine whose data is a skip list, used as {@link SpaceSaving} says. */
record StreamSummaryLayout(NodeLayout nodes) implements Layout<StreamSummary> {
  static final SketchType<StreamSummary> TYPE =
      new SketchType<>(
          "stream-summary",
          StreamSummary.class,
          words -> of(words[0], words[1]),
          options ->
              Spec.of(
                  of(
                      options.integer("capacity"),
                      options.integer("max-key-bytes", TopKeysSketch.DEFAULT_MAX_KEY_BYTES))));

  static StreamSummaryLayout of(long capacity, long maxKeyBytes) {
    return new StreamSummaryLayout(NodeLayout.of(capacity, maxKeyBytes, SpaceSaving.EXTRA_WORDS));
  }

  @Override
  public SketchType<StreamSummary> type() {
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
    return "holds every key above 1/%d of the total; counts are never under, and over by at most that"
        .formatted(nodes.capacity());
  }

  @Override
  public CrashEffect crashEffect() {
    return CrashEffect.TORN;
  }

  @Override
  public StreamSummary attach(Attachment attachment) {
    return new StreamSummary(attachment, nodes);
  }
}
