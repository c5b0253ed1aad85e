version: "2"
run:
  timeout: 20m
linters:
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, revive, testifylint, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      # Imports point down: resource, job, adopt, component, child, state, render, names, spec, rule. job/lib imports none of them.
      rules:
        component:
          files: ["**/provider/internal/component/**", "**/provider/internal/child/**", "**/provider/internal/state/**", "**/provider/internal/render/**", "**/provider/internal/names/**", "**/provider/internal/spec/**", "**/provider/internal/rule/**"]
          deny:
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/resource, desc: imports point down}
        child:
          files: ["**/provider/internal/child/**", "**/provider/internal/state/**", "**/provider/internal/render/**", "**/provider/internal/names/**", "**/provider/internal/spec/**", "**/provider/internal/rule/**"]
          deny:
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/component, desc: imports point down}
        adopt:
          files: ["**/provider/internal/component/**", "**/provider/internal/child/**", "**/provider/internal/state/**", "**/provider/internal/render/**", "**/provider/internal/names/**", "**/provider/internal/spec/**", "**/provider/internal/rule/**"]
          deny:
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/adopt, desc: imports point down}
        state:
          files: ["**/provider/internal/state/**", "**/provider/internal/render/**", "**/provider/internal/names/**", "**/provider/internal/spec/**", "**/provider/internal/rule/**"]
          deny:
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child, desc: imports point down}
        render:
          files: ["**/provider/internal/render/**", "**/provider/internal/names/**", "**/provider/internal/spec/**", "**/provider/internal/rule/**"]
          deny:
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state, desc: imports point down}
        names:
          files: ["**/provider/internal/names/**", "**/provider/internal/spec/**", "**/provider/internal/rule/**"]
          deny:
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render, desc: imports point down}
        spec:
          files: ["**/provider/internal/spec/**", "**/provider/internal/rule/**"]
          deny:
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names, desc: imports point down}
        rule:
          files: ["**/provider/internal/rule/**"]
          deny:
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec, desc: imports point down}
        job:
          files: ["**/provider/internal/component/**", "**/provider/internal/child/**", "**/provider/internal/state/**", "**/provider/internal/render/**", "**/provider/internal/names/**", "**/provider/internal/spec/**", "**/provider/internal/rule/**"]
          list-mode: lax
          allow: [github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib]
          deny:
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/, desc: imports point down}
        lib:
          files: ["**/provider/internal/job/lib/**", "!$test"]
          allow: [$gostd]
        tests:
          files: ["!$test", "!**/provider/internal/loopback/**"]
          deny:
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/loopback, desc: it is for tests}
            - {pkg: github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/fakeengine, desc: it is for tests}
        pure:
          files: ["**/provider/internal/job/**", "**/provider/internal/adopt/**", "**/provider/internal/render/**", "**/provider/internal/names/**", "**/provider/internal/spec/**", "**/provider/internal/rule/**"]
          deny:
            - {pkg: github.com/pulumi/pulumi/, desc: rules and rendering know nothing of Pulumi's runtime}
formatters:
  enable: [gofmt]
