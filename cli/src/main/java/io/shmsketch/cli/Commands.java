package io.shmsketch.cli;

import io.shmsketch.cli.command.demo.DemoCommand;
import io.shmsketch.cli.command.inspect.CountCommand;
import io.shmsketch.cli.command.inspect.InfoCommand;
import io.shmsketch.cli.command.inspect.MetricsCommand;
import io.shmsketch.cli.command.inspect.OverlapCommand;
import io.shmsketch.cli.command.inspect.QuantileCommand;
import io.shmsketch.cli.command.inspect.RangeCommand;
import io.shmsketch.cli.command.inspect.TopCommand;
import io.shmsketch.cli.command.inspect.VerifyCommand;
import io.shmsketch.cli.command.manage.BuildCommand;
import io.shmsketch.cli.command.manage.CompactCommand;
import io.shmsketch.cli.command.manage.CreateCommand;
import io.shmsketch.cli.command.manage.DataSketchesExportCommand;
import io.shmsketch.cli.command.manage.DataSketchesImportCommand;
import io.shmsketch.cli.command.manage.DeleteCommand;
import io.shmsketch.cli.command.manage.MergeCommand;
import io.shmsketch.cli.command.manage.RedisExportCommand;
import io.shmsketch.cli.command.manage.RedisImportCommand;
import io.shmsketch.cli.command.manage.ReplaceCommand;
import io.shmsketch.cli.command.manage.ResetCommand;
import io.shmsketch.cli.command.manage.ResizeCommand;
import io.shmsketch.cli.command.manage.RestoreCommand;
import io.shmsketch.cli.command.manage.SnapshotCommand;
import io.shmsketch.cli.command.serve.ServeCommand;
import io.shmsketch.cli.command.stream.AddCommand;
import io.shmsketch.cli.command.stream.DedupCommand;
import io.shmsketch.cli.command.stream.FilterCommand;
import io.shmsketch.cli.command.stream.QueryCommand;
import io.shmsketch.cli.command.stream.RemoveCommand;
import io.shmsketch.cli.command.summarize.SummarizeCommand;
import io.shmsketch.cli.usage.Command;
import io.shmsketch.cli.usage.Usage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The subcommands by name. */
final class Commands {
  /** The names, in the order of the help page. */
  static final List<String> NAMES =
      List.of(
          "summarize",
          "create",
          "build",
          "add",
          "query",
          "filter",
          "dedup",
          "remove",
          "count",
          "overlap",
          "top",
          "range",
          "quantile",
          "info",
          "metrics",
          "merge",
          "replace",
          "reset",
          "resize",
          "compact",
          "snapshot",
          "restore",
          "verify",
          "delete",
          "redis-import",
          "redis-export",
          "datasketches-import",
          "datasketches-export",
          "serve",
          "demo",
          "completion");

  private Commands() {}

  /** Returns what every subcommand takes, by name. */
  static Map<String, Usage> usages() {
    Map<String, Usage> usages = new LinkedHashMap<>();
    for (String name : NAMES) {
      usages.put(name, create(name).usage());
    }
    return usages;
  }

  /** Returns a new subcommand for one of {@link #NAMES}, without loading any other. */
  static Command create(String name) {
    return switch (name) {
      case "summarize" -> new SummarizeCommand();
      case "create" -> new CreateCommand();
      case "build" -> new BuildCommand();
      case "add" -> new AddCommand();
      case "query" -> new QueryCommand();
      case "filter" -> new FilterCommand();
      case "dedup" -> new DedupCommand();
      case "remove" -> new RemoveCommand();
      case "count" -> new CountCommand();
      case "overlap" -> new OverlapCommand();
      case "top" -> new TopCommand();
      case "range" -> new RangeCommand();
      case "quantile" -> new QuantileCommand();
      case "info" -> new InfoCommand();
      case "metrics" -> new MetricsCommand();
      case "merge" -> new MergeCommand();
      case "replace" -> new ReplaceCommand();
      case "reset" -> new ResetCommand();
      case "resize" -> new ResizeCommand();
      case "compact" -> new CompactCommand();
      case "snapshot" -> new SnapshotCommand();
      case "restore" -> new RestoreCommand();
      case "verify" -> new VerifyCommand();
      case "delete" -> new DeleteCommand();
      case "redis-import" -> new RedisImportCommand();
      case "redis-export" -> new RedisExportCommand();
      case "datasketches-import" -> new DataSketchesImportCommand();
      case "datasketches-export" -> new DataSketchesExportCommand();
      case "serve" -> new ServeCommand();
      case "demo" -> new DemoCommand();
      case "completion" -> new CompletionCommand();
      default -> throw new IllegalArgumentException(name);
    };
  }
}
