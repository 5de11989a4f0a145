$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's configuration. config/README.md explains each key.
type: object
additionalProperties: false
required: [seed, replicates, studies]
properties:
  seed: {type: integer, minimum: 0}
  replicates: {$ref: "#/$defs/replicates"}
  chunk_seconds: {$ref: "#/$defs/positive"}
  noise_laws:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/law"}
  estimators: {type: array, items: {type: string, pattern: '\.py$'}}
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
        scale: {type: boolean}
        n: {$ref: "#/$defs/count"}
        transpose: {type: boolean}
        header: {type: boolean}
        sheet: {type: string}
        decimal: {enum: [".", ","]}
        drop: {type: array, items: {type: string}}
  studies:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: [object, "null"]
      $ref: "#/$defs/table"
      unevaluatedProperties: false
      properties:
        target: {enum: [rank_paper, robustness]}
        extends: {type: string}
        tables:
          type: object
          minProperties: 1
          propertyNames: {$ref: "#/$defs/name"}
          additionalProperties: {type: object, $ref: "#/$defs/table", unevaluatedProperties: false}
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

  # A key of a setting takes one value, or a list of values to cross with the other keys.
  # Bounds apply only to numbers and `items` only to lists, so one schema checks both forms.
  whole: {type: [integer, array], minimum: 1, minItems: 1, items: {$ref: "#/$defs/whole"}}
  above_0: {type: [number, array], exclusiveMinimum: 0, minItems: 1, items: {$ref: "#/$defs/above_0"}}
  from_0: {type: [number, array], minimum: 0, minItems: 1, items: {$ref: "#/$defs/from_0"}}
  share: {type: [number, array], minimum: 0, exclusiveMaximum: 1, minItems: 1, items: {$ref: "#/$defs/share"}}
  model: {$ref: "#/$defs/text", pattern: "^(spiked|factor|survey|counts)$", items: {$ref: "#/$defs/model"}}
  text: {type: [string, array], minItems: 1, items: {type: string}}

  table:
    properties:
      caption: {type: string}
      gap_table: {$ref: "#/$defs/output"}
      gap_figure: {$ref: "#/$defs/output"}
      draws: {enum: [eigenvalues, matrices]}
      methods: {$ref: "#/$defs/methods"}
      options: {$ref: "#/$defs/options"}
      max_rank: {$ref: "#/$defs/count"}
      scale: {type: boolean}
      replicates: {$ref: "#/$defs/replicates"}
      max_replicates: {type: object, additionalProperties: {$ref: "#/$defs/replicates"}}
      model: {$ref: "#/$defs/model"}
      noise: {$ref: "#/$defs/text"}
      size: {type: array, $ref: "#/$defs/whole"}
      n: {$ref: "#/$defs/whole"}
      p: {$ref: "#/$defs/whole"}
      r0: {type: [integer, array], minimum: 0, minItems: 1, items: {type: integer, minimum: 0}}
      lambda_r0: {$ref: "#/$defs/above_0"}
      spikes: {type: array, $ref: "#/$defs/above_0"}
      lambda_1: {$ref: "#/$defs/above_0"}
      ratio: {$ref: "#/$defs/above_0", minimum: 1, items: {minimum: 1}}
      entries: {$ref: "#/$defs/text"}
      blocks: {$ref: "#/$defs/whole"}
      literal: {type: [boolean, array], minItems: 1, items: {type: boolean}}
      column_correlation: {$ref: "#/$defs/share"}
      row_correlation: {$ref: "#/$defs/share"}
      loadings: {type: array, $ref: "#/$defs/share"}
      factor_correlation: {$ref: "#/$defs/share"}
      categories: {$ref: "#/$defs/whole", minimum: 2, items: {minimum: 2}}
      skew: {$ref: "#/$defs/from_0"}
      mean_count: {$ref: "#/$defs/above_0"}
      depth: {$ref: "#/$defs/from_0"}
      units: {$ref: "#/$defs/from_0"}
      row_tails: {$ref: "#/$defs/above_0"}
      wild_cells: {type: array, $ref: "#/$defs/above_0"}
      missing: {$ref: "#/$defs/share"}
      ragged: {$ref: "#/$defs/share"}
