package io.shmsketch.benchmarks.suites;

import io.shmsketch.benchmarks.peers.DataSketches;
import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.StreamSummary;

/** Heavy hitters and Stream-Summary beside their peers, finding the top keys of a Zipf stream. */
final class TopKeysSuite extends Suite {
  private static final int PLACES = 1000;
  private static final int SUMMARY_BATCH = 1 << 16;

  TopKeysSuite() {
    time(
        "Heavy hitters add",
        () -> Loop.updating(Keys.zipf(), Scratch.mapped(HeavyHitters.spec(1.0 / PLACES))::add));
    time(
        "Heavy hitters batch add",
        () -> Loop.batch(Keys.zipf(), Scratch.mapped(HeavyHitters.spec(1.0 / PLACES))::addAll));
    time(
        "Heavy hitters add: DataSketches",
        () -> Loop.updating(Keys.zipf(), DataSketches.frequentItems(4096)));
    time(
        "Heavy hitters add: stream-lib",
        () ->
            Loop.updating(
                Keys.zipf(),
                new com.clearspring.analytics.stream.StreamSummary<Long>(PLACES)::offer));
    time(
        "Stream-Summary add",
        () -> Loop.updating(Keys.zipf(), Scratch.mapped(StreamSummary.spec(PLACES))::add));
    time(
        "Stream-Summary add, single writer",
        () ->
            Loop.updating(
                Keys.zipf(), Scratch.mapped(StreamSummary.spec(PLACES).singleWriter())::add));
    time(
        new Case(
            "Stream-Summary batch add",
            SUMMARY_BATCH,
            false,
            () ->
                Loop.batch(
                    SUMMARY_BATCH,
                    Keys.zipf(),
                    Scratch.mapped(StreamSummary.spec(PLACES))::addAll)));
    time(
        "Heavy hitters add" + Goal.FLOOR,
        () ->
            Floor.hashing(
                HeavyHitters.spec(1.0 / PLACES),
                Keys.zipf(),
                (buffer, blocks, hash) ->
                    Floor.reads(buffer, blocks, hash, 3)
                        + Floor.fetchAdds(buffer, blocks, hash, 3)));
    goalAgainst("stream-lib", "Heavy hitters add", 4);
    goal("Stream-Summary add", "Heavy hitters add: stream-lib", 0.33);
    goal("Stream-Summary add, single writer", "Heavy hitters add: stream-lib", 1);
    goal("Stream-Summary batch add", "Heavy hitters add: stream-lib", 1);
    survey(
        HeavyHitters.spec(0.01, Specimen.MAX_KEY_BYTES),
        HeavyHitters.spec(1e-5, Long.BYTES),
        4 << 20);
    survey(
        StreamSummary.spec(PLACES, Specimen.MAX_KEY_BYTES),
        StreamSummary.spec(1 << 20, Long.BYTES),
        1 << 20);
  }
}
