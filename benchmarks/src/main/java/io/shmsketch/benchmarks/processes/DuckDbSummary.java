package io.shmsketch.benchmarks.processes;

/**
 * Has DuckDB work out what {@code summarize} does, with its approximate aggregates. It runs through
 * its makers' package for Node.js, which starts in a fraction of the time that JDBC takes.
 */
final class DuckDbSummary {
  /** Puts the package into the current directory. */
  static final String INSTALL =
      "npm install --silent --no-save --prefix . @duckdb/node-api@2.0.0-r.1";

  /** The file that gets the query's time, in milliseconds. */
  static final String QUERY_TIME = "query-time";

  /** Takes a file with the query, and writes down the time of the query alone. */
  static final String SCRIPT =
      """
      const fs = require('fs');
      const { DuckDBInstance } = require('@duckdb/node-api');
      const offline = { autoinstall_known_extensions: 'false', autoload_known_extensions: 'false' };
      (async () => {
        const connection = await (await DuckDBInstance.create(':memory:', offline)).connect();
        const began = performance.now();
        const result = await connection.runAndReadAll(fs.readFileSync(process.argv[2], 'utf8'));
        console.log(result.getRows().join('\\n'));
        fs.writeFileSync('%s', String(performance.now() - began));
      })();
      """
          .formatted(QUERY_TIME);

  private DuckDbSummary() {}

  /**
   * Takes a log as {@link CommandSpeed} writes it, the name of a column, and that of the column to
   * group by, which may be empty.
   */
  static String query(String log, String column, String group) {
    return """
        SELECT %4$s count(*) AS records, approx_count_distinct(%2$s), approx_top_k(%2$s, 10) %3$s
        FROM read_csv('%1$s', delim = '\t', header = false, auto_detect = false, columns =
          {time: 'BIGINT', visitor: 'VARCHAR', page: 'VARCHAR', status: 'INT', millis: 'DOUBLE',
           endpoint: 'VARCHAR'})
        %5$s
        """
        .formatted(
            log,
            column,
            column.equals("millis")
                ? ", approx_quantile(millis, [0.25, 0.5, 0.75, 0.9, 0.99, 0.999])"
                : "",
            group.isEmpty() ? "" : group + ",",
            group.isEmpty() ? "" : "GROUP BY 1 ORDER BY records DESC");
  }
}
