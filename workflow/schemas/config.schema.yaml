$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's configuration. config/README.md explains each key.
type: object
additionalProperties: false
required: [seed, replicates, studies]
properties:
  seed: {type: integer, minimum: 0}
  replicates: {$ref: "#/$defs/replicates"}
  chunk_seconds: {$ref: "#/$defs/positive"}
  submission_seconds: {$ref: "#/$defs/positive"}
  noise_laws:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/law"}
  estimators: {$ref: "#/$defs/own_code"}
  generators: {$ref: "#/$defs/own_code"}
  labels: {$ref: "#/$defs/labels"}
  figures: {$ref: "#/$defs/figures"}
  datasets:
    type: array
    items:
      type: [string, object]
      additionalProperties: false
      required: [path]
      properties:
        path: {type: string}
        name: {$ref: "#/$defs/name"}
        methods: {$ref: "#/$defs/methods"}
        options: {$ref: "#/$defs/options"}
        max_rank: {$ref: "#/$defs/count"}
        scale: {enum: [true, false, auto]}
        n: {$ref: "#/$defs/count"}
        transpose: {type: boolean}
        header: {type: boolean}
        sheet: {type: string}
        decimal: {enum: [".", ","]}
        drop: {$ref: "#/$defs/texts"}
        columns: {$ref: "#/$defs/texts"}
        missing: {type: [array, string, number], items: {type: [string, number]}}
        sep: {type: string}
        layer: {type: string}
        transform: {type: string}
        covariates: {$ref: "#/$defs/texts"}
        correlation: {type: string}
  studies:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: [object, "null"]
      $ref: "#/$defs/table"
      properties:
        target: {enum: [rank_paper, robustness, literature]}
        extends: {type: string}
        tables:
          type: object
          minProperties: 1
          propertyNames: {$ref: "#/$defs/name"}
          additionalProperties: {type: object, $ref: "#/$defs/table"}
  rank_paper:
    type: object
    additionalProperties: false
    required: [figure_1, printed_with]
    properties:
      figure_1:
        type: object
        additionalProperties: false
        required: [noise, size, lambda_r0]
        properties:
          noise: {type: string}
          size: {$ref: "#/$defs/size"}
          lambda_r0: {type: array, minItems: 1, items: {$ref: "#/$defs/positive"}}
      printed_with: {type: object, additionalProperties: {type: string}}
  lrt:
    type: [object, "null"]
    required: [histograms, curves]
    additionalProperties: false
    properties:
      histograms:
        type: object
        additionalProperties: false
        required: [N, p, replicates_factor]
        properties:
          N: {type: integer, minimum: 4}
          p: {type: array, minItems: 1, items: {type: integer, minimum: 2}}
          replicates_factor: {$ref: "#/$defs/positive"}
      curves:
        type: object
        propertyNames: {$ref: "#/$defs/name"}
        additionalProperties:
          type: [object, "null"]
          additionalProperties: false
          required: [statistic, N, i, replicates_factor]
          properties:
            statistic: {enum: [T0, Tk, Tprime]}
            k: {$ref: "#/$defs/count"}
            loading: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
            N: {type: array, minItems: 1, items: {type: integer, minimum: 10}}
            i: {type: array, minItems: 1, items: {type: integer, minimum: 1, maximum: 23}}
            replicates_factor: {$ref: "#/$defs/positive"}
          if: {properties: {statistic: {const: Tk}}}
          then: {required: [k, loading]}

$defs:
  name: {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9_-]*$'}
  count: {type: integer, minimum: 1}
  replicates: {type: integer, minimum: 1, maximum: 10000000}
  positive: {type: number, exclusiveMinimum: 0}
  size: {type: array, minItems: 2, maxItems: 2, items: {type: integer, minimum: 3}}
  methods: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
  options: {type: object, additionalProperties: {type: object}}
  output: {anyOf: [{const: false}, {$ref: "#/$defs/name"}, {type: integer}]}
  law:
    type: object
    additionalProperties: false
    properties:
      atoms: {type: array, items: {type: number, minimum: 0}}
      weights: {type: array, items: {$ref: "#/$defs/positive"}}
      distribution: {type: string}
      args: {type: array, items: {type: number}}
      shift: {type: number}
      scale: {$ref: "#/$defs/positive"}
      cap: {$ref: "#/$defs/positive"}

  texts: {type: [string, array], items: {type: string}}
  own_code:
    type: array
    items:
      type: [string, object]
      pattern: '\.py$'
      additionalProperties: false
      required: [path]
      properties:
        path: {type: string, pattern: '\.py$'}
        reads: {type: array, items: {type: string}}
  labels: {type: object, additionalProperties: {type: string}}
  figures:
    type: object
    additionalProperties: false
    properties:
      width: {type: number, minimum: 2, maximum: 50}
      height: {type: number, minimum: 1, maximum: 50}
      font: {type: string}
      font_size: {type: number, minimum: 4, maximum: 40}
      dpi: {type: integer, minimum: 50, maximum: 1200}
      style: {type: string}
      labels: {$ref: "#/$defs/labels"}
      colours: {$ref: "#/$defs/labels"}

  # How a table is shown. Its other keys depend on its model and its methods, so the library checks
  # those, for `run_study` too.
  table:
    properties:
      caption: {type: string}
      label: {type: string}
      labels: {$ref: "#/$defs/labels"}
      figures: {$ref: "#/$defs/figures"}
      against: {$ref: "#/$defs/texts"}
      gap_table: {$ref: "#/$defs/output"}
      gap_figure: {$ref: "#/$defs/output"}
