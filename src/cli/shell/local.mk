cgctl_SOURCES += src/cli/complete.c src/cli/complete.h

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = src/cli/shell/_cgctl
dist_bashcompletion_DATA = src/cli/shell/cgctl.bash
