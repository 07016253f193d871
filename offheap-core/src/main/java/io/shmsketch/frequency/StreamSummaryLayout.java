package io.shmsketch.frequency;

import io.shmsketch.internal.kernel.summary.SpaceSaving;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.SkipListBody;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import java.util.Optional;

/**
 * The body is a skip list ordered by count, with the extra words and fields of {@link SpaceSaving}.
 */
record StreamSummaryLayout(NodeLayout nodes) implements SkipListBody<StreamSummary> {
  static final TypeDescriptor<StreamSummary> TYPE =
      new TypeDescriptor<>(
          "stream-summary",
          StreamSummary.class,
          words -> of(words[0], words[1]),
          List.of(CommonOptions.CAPACITY, CommonOptions.MAX_KEY_BYTES),
          options ->
              Spec.of(
                  of(options.integer(CommonOptions.CAPACITY), CommonOptions.maxKeyBytes(options))),
          keys -> StreamSummary.spec((int) (1 / CommonOptions.exampleShare(keys)), 24));

  static StreamSummaryLayout of(long capacity, long maxKeyBytes) {
    return new StreamSummaryLayout(NodeLayout.of(capacity, maxKeyBytes, SpaceSaving.EXTRA_WORDS));
  }

  @Override
  public TypeDescriptor<StreamSummary> type() {
    return TYPE;
  }

  @Override
  public Optional<Layout<StreamSummary>> withCapacity(long capacity) {
    return Optional.of(of(capacity, nodes.maxKeyBytes()));
  }

  @Override
  public String accuracy() {
    return "holds every key above 1/%d of the total; counts are never under, and over by at most that"
        .formatted(nodes.capacity());
  }

  @Override
  public StreamSummary attach(Attachment attachment) {
    return new StreamSummary(attachment, nodes);
  }
}
