version: "2"
run:
  timeout: 20m
linters:
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, revive, testifylint, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      # Imports point down. Each rule denies a package all of ours, and then allows those below it. The order is in docs/internals.md.
      rules:
        rule:
          files: ["**/provider/internal/rule/**", "!$test"]
          list-mode: lax
          deny: &ours [{pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/, desc: imports point down}]
        sqltext:
          files: ["**/provider/internal/sqltext/**", "!$test"]
          list-mode: lax
          deny: *ours
        spec:
          files: ["**/provider/internal/spec/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &rule github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule
            - &sqltext github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext
        names:
          files: ["**/provider/internal/names/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &spec github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec
            - *rule
        contract:
          files: ["**/provider/internal/contract/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &names github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names
            - *spec
            - *rule
        guard:
          files: ["**/provider/internal/guard/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &guard github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard$
            - *names
            - *spec
            - *rule
        render-kube:
          files: ["**/provider/internal/render/kube/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &contract github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract
            - *spec
            - *rule
        render-altinity:
          files: ["**/provider/internal/render/altinity/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &render-kube github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube
            - *rule
            - *spec
            - *names
            - *contract
            - *guard
        render-aws:
          files: ["**/provider/internal/render/aws/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*render-kube, *rule, *spec, *names, *contract, *guard]
        render-keeper:
          files: ["**/provider/internal/render/keeper/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &render-altinity github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity
            - *render-kube
            - *rule
            - *spec
            - *names
            - *contract
            - *guard
        render-monitoring:
          files: ["**/provider/internal/render/monitoring/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*render-altinity, *render-kube, *rule, *spec, *names, *contract, *guard]
        render-network:
          files: ["**/provider/internal/render/network/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*render-altinity, *render-kube, *rule, *spec, *names, *contract, *guard]
        render-outputs:
          files: ["**/provider/internal/render/outputs/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &render-aws github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/aws
            - *render-kube
            - *rule
            - *spec
            - *names
            - *contract
            - *guard
        render-operator:
          files: ["**/provider/internal/render/operator/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &render-monitoring github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/monitoring
            - github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/network
            - *render-altinity
            - *render-kube
            - *rule
            - *spec
            - *names
            - *contract
            - *guard
        render-server:
          files: ["**/provider/internal/render/server/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &render-keeper github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper
            - *render-aws
            - *render-altinity
            - *render-kube
            - *rule
            - *spec
            - *names
            - *contract
            - *guard
        state:
          files: ["**/provider/internal/state/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*guard, *rule]
        live:
          files: ["**/provider/internal/live/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*names, *spec]
        catalog:
          files: ["**/provider/internal/catalog/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - *sqltext
            - &live github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live
            - &render github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render
            - *names
            - *spec
        plan:
          files: ["**/provider/internal/plan/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - *sqltext
            - &catalog github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog
            - &plan github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan
            - *live
            - *render
            - *guard
            - *spec
            - *rule
        step:
          files: ["**/provider/internal/step/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - *sqltext
            - *plan
            - *catalog
            - *live
            - *render
            - *contract
            - *guard
            - *names
            - *spec
        child:
          files: ["**/provider/internal/child/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &state github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state
            - &step github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step
            - *catalog
            - *live
            - *render-kube
            - *rule
            - *spec
            - *names
            - *contract
            - *guard
        component:
          files: ["**/provider/internal/component/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &child github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child
            - *spec
            - *rule
        job-lib:
          files: ["**/provider/internal/job/lib/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - *render
            - *rule
            - *spec
            - *names
            - *contract
            - *guard
        job:
          files: ["**/provider/internal/job/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - &job github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job
            - *render
            - *rule
            - *spec
            - *names
            - *contract
            - *guard
        tests:
          files: ["!$test", "!**/provider/internal/testing/**"]
          deny:
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing, desc: it is for tests}
        pure:
          files: ["**/provider/internal/job/**", "**/provider/internal/plan/**", "**/provider/internal/catalog/**", "**/provider/internal/live/**", "**/provider/internal/guard/**", "**/provider/internal/contract/**", "**/provider/internal/render/**", "**/provider/internal/names/**", "**/provider/internal/spec/**", "**/provider/internal/rule/**", "!$test"]
          deny:
            - {pkg: github.com/pulumi/pulumi/, desc: rules and rendering know nothing of Pulumi's runtime}
formatters:
  enable: [gofmt]
