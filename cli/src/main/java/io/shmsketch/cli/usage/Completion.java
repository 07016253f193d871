package io.shmsketch.cli.usage;

import java.util.Map;

/** Writes the script with which bash and zsh complete the command's words. */
public final class Completion {
  /** Where the function offers nothing, {@code -o default} has the shell offer file names. */
  private static final String SCRIPT =
      """
      # Completion for shmsketch. Load it with: source <(shmsketch completion)
      if [ -n "${ZSH_VERSION-}" ]; then
        autoload -U +X compinit bashcompinit
        whence compdef >/dev/null || compinit
        bashcompinit
      fi

      _shmsketch() {
        local word="${COMP_WORDS[COMP_CWORD]}" before="${COMP_WORDS[COMP_CWORD-1]}" offers=
        if [ "$COMP_CWORD" = 1 ]; then
          offers='%s --help --version'
        else
          case "${COMP_WORDS[1]} $before $word" in
      %s    esac
        fi
        COMPREPLY=($(compgen -W "$offers" -- "$word"))
      }

      complete -F _shmsketch -o default shmsketch
      """;

  private Completion() {}

  public static String script(Map<String, Usage> subcommands) {
    StringBuilder cases = new StringBuilder();
    subcommands.forEach((name, usage) -> appendCases(name, usage, cases));
    return SCRIPT.formatted(String.join(" ", subcommands.keySet()), cases);
  }

  /** A case matches the subcommand, the word before the cursor's, and the cursor's word. */
  private static void appendCases(String command, Usage usage, StringBuilder cases) {
    StringBuilder names = new StringBuilder();
    for (Argument<?> option : usage.options) {
      for (String name : option.names) {
        names.append(name).append(' ');
        if (!option.choices().isEmpty()) {
          cases.append(
              "      '%s %s '*) offers='%s' ;;\n"
                  .formatted(command, name, String.join(" ", option.choices())));
        }
      }
    }
    cases.append("      '%s '*' -'*) offers='%s--help' ;;\n".formatted(command, names));
  }
}
