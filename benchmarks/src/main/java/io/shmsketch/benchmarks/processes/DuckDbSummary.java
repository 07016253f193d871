package io.shmsketch.benchmarks.processes;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Properties;

/**
 * Has DuckDB work out what {@code summarize} does, with its approximate aggregates. Its driver
 * unpacks a native library at each start, so the time of the query alone is written down too.
 */
public final class DuckDbSummary {
  /** The file that gets the query's time, in milliseconds. */
  static final String QUERY_TIME = "query-time";

  private DuckDbSummary() {}

  /** Takes a log as {@link CommandSpeed} writes it, and the name of a column. */
  public static void main(String[] args) throws Exception {
    String query =
        """
        SELECT count(*), approx_count_distinct(%2$s), approx_top_k(%2$s, 10) %3$s
        FROM read_csv('%1$s', delim = '\t', header = false, auto_detect = false, columns =
          {time: 'BIGINT', visitor: 'VARCHAR', page: 'VARCHAR', status: 'INT', millis: 'DOUBLE'})
        """
            .formatted(
                args[0],
                args[1],
                args[1].equals("millis")
                    ? ", approx_quantile(millis, [0.25, 0.5, 0.75, 0.9, 0.99, 0.999])"
                    : "");
    Properties offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    offline.setProperty("autoload_known_extensions", "false");
    try (Connection database = DriverManager.getConnection("jdbc:duckdb:", offline);
        Statement statement = database.createStatement()) {
      long began = System.nanoTime();
      try (ResultSet row = statement.executeQuery(query)) {
        row.next();
        for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
          System.out.println(row.getString(column));
        }
      }
      Files.writeString(Path.of(QUERY_TIME), Double.toString((System.nanoTime() - began) / 1e6));
    }
  }
}
