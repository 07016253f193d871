package io.shmsketch.benchmarks.processes;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Properties;

/**
 * Has DuckDB work out what {@code summarize} does, with its approximate aggregates. Its Python
 * package starts fastest, and this program stands in where that is not installed. Both take a file
 * with the query, and write down the time of the query alone.
 */
public final class DuckDbSummary {
  /** The file that gets the query's time, in milliseconds. */
  static final String QUERY_TIME = "query-time";

  static final String PYTHON =
      """
      import duckdb, sys, time
      database = duckdb.connect(config={
          'autoinstall_known_extensions': False, 'autoload_known_extensions': False})
      began = time.perf_counter()
      print(database.execute(open(sys.argv[1]).read()).fetchall())
      with open('%s', 'w') as out:
          out.write(str(1000 * (time.perf_counter() - began)))
      """
          .formatted(QUERY_TIME);

  private DuckDbSummary() {}

  /** Takes a log as {@link CommandSpeed} writes it, and the name of a column. */
  static String query(String log, String column) {
    return """
        SELECT count(*), approx_count_distinct(%2$s), approx_top_k(%2$s, 10) %3$s
        FROM read_csv('%1$s', delim = '\t', header = false, auto_detect = false, columns =
          {time: 'BIGINT', visitor: 'VARCHAR', page: 'VARCHAR', status: 'INT', millis: 'DOUBLE'})
        """
        .formatted(
            log,
            column,
            column.equals("millis")
                ? ", approx_quantile(millis, [0.25, 0.5, 0.75, 0.9, 0.99, 0.999])"
                : "");
  }

  public static void main(String[] args) throws Exception {
    String query = Files.readString(Path.of(args[0]));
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
