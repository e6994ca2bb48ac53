version: 2
updates:
  - package-ecosystem: gomod
    directory: /
    schedule: {interval: monthly}
    cooldown: {default-days: 7}
    groups:
      modules: {patterns: ["*"]}
  - package-ecosystem: github-actions
    directory: /
    schedule: {interval: monthly}
    cooldown: {default-days: 7}
    groups:
      actions: {patterns: ["*"]}
  - package-ecosystem: docker
    directory: /
    schedule: {interval: monthly}
    cooldown: {default-days: 7}
