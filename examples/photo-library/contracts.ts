// Written by `queue-contract schemas`. Change Payloads, and not this file.
// Fingerprint: 9cfcec2c760ef24e
import { defineCatalog } from "queue-contract";
import type { Payloads as Source } from "./jobs.js";

export const catalog = defineCatalog<Source>({
  "name": "photos",
  "contracts": {
    "album-archive": {
      "schema": {
        "type": "object",
        "properties": {
          "albumId": { "type": "string" },
          "tenantId": { "type": "string" },
          "requestedBy": { "type": "string" }
        },
        "required": [ "albumId", "tenantId", "requestedBy" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "album-cover": {
      "schema": {
        "type": "object",
        "properties": {
          "albumId": { "type": "string" },
          "tenantId": { "type": "string" }
        },
        "required": [ "albumId", "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "album-invite": {
      "schema": {
        "type": "object",
        "properties": {
          "albumId": { "type": "string" },
          "tenantId": { "type": "string" },
          "email": { "type": "string" }
        },
        "required": [ "albumId", "tenantId", "email" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "album-update": {
      "schema": {
        "type": "object",
        "properties": {
          "albumId": { "type": "string" },
          "tenantId": { "type": "string" },
          "added": { "type": "number" }
        },
        "required": [ "albumId", "tenantId", "added" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "all-faces": {
      "schema": {
        "type": "object",
        "properties": {
          "force": { "type": "boolean", "description": "Also redo the photos that have been done." },
          "tenantId": { "type": "string" }
        },
        "required": [ "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "all-metadata": {
      "schema": {
        "type": "object",
        "properties": {
          "force": { "type": "boolean", "description": "Also redo the photos that have been done." },
          "tenantId": { "type": "string" }
        },
        "required": [ "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "all-thumbnails": {
      "schema": {
        "type": "object",
        "properties": {
          "force": { "type": "boolean", "description": "Also redo the photos that have been done." },
          "tenantId": { "type": "string" }
        },
        "required": [ "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "backfill": {
      "schema": {
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" }
        },
        "required": [ "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "charge": {
      "schema": {
        "type": "object",
        "properties": {
          "invoiceId": { "type": "string" },
          "cents": { "type": "number", "minimum": 1 },
          "currency": {
            "enum": [ "EUR", "USD" ]
          },
          "tenantId": { "type": "string" }
        },
        "required": [ "invoiceId", "cents", "currency", "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "check-version": {
      "schema": { "type": "object", "x-queue-contract-undeclared": "keep" }
    },
    "clean-sessions": {
      "schema": { "type": "object", "x-queue-contract-undeclared": "keep" }
    },
    "count-storage": {
      "schema": {
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" }
        },
        "required": [ "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "delete-files": {
      "schema": {
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "paths": {
            "type": "array",
            "items": { "type": "string" }
          }
        },
        "required": [ "tenantId", "paths" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "delete-user": {
      "schema": {
        "type": "object",
        "properties": {
          "userId": { "type": "string" },
          "tenantId": { "type": "string" },
          "immediately": { "type": "boolean" }
        },
        "required": [ "userId", "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "detect-faces": {
      "schema": {
        "type": "object",
        "properties": {
          "photoId": { "type": "string" },
          "tenantId": { "type": "string" }
        },
        "required": [ "photoId", "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "empty-trash": {
      "schema": {
        "type": "object",
        "properties": {
          "olderThanDays": { "type": "number" }
        },
        "required": [ "olderThanDays" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "export-user": {
      "schema": {
        "type": "object",
        "properties": {
          "userId": { "type": "string" },
          "tenantId": { "type": "string" }
        },
        "required": [ "userId", "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "find-duplicates": {
      "schema": {
        "type": "object",
        "properties": {
          "photoId": { "type": "string" },
          "tenantId": { "type": "string" }
        },
        "required": [ "photoId", "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "geocode": {
      "schema": {
        "type": "object",
        "properties": {
          "photoId": { "type": "string" },
          "tenantId": { "type": "string" },
          "position": {
            "type": "array",
            "prefixItems": [
              { "type": "number" },
              { "type": "number" }
            ],
            "minItems": 2,
            "maxItems": 2
          }
        },
        "required": [ "photoId", "tenantId", "position" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "group-faces": {
      "schema": {
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "faceIds": {
            "type": "array",
            "items": { "type": "string" }
          }
        },
        "required": [ "tenantId", "faceIds" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "index-photo": {
      "schema": {
        "type": "object",
        "properties": {
          "photoId": { "type": "string" },
          "tenantId": { "type": "string" },
          "tags": {
            "type": "object",
            "additionalProperties": { "type": "string" }
          }
        },
        "required": [ "photoId", "tenantId", "tags" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "memories": {
      "schema": {
        "type": "object",
        "properties": {
          "userId": { "type": "string" },
          "tenantId": { "type": "string" },
          "day": { "type": "string" }
        },
        "required": [ "userId", "tenantId", "day" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "move-file": {
      "schema": {
        "type": "object",
        "properties": {
          "photoId": { "type": "string" },
          "tenantId": { "type": "string" },
          "from": { "type": "string" },
          "to": { "type": "string" }
        },
        "required": [ "photoId", "tenantId", "from", "to" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "read-metadata": {
      "schema": {
        "type": "object",
        "properties": {
          "photoId": { "type": "string" },
          "tenantId": { "type": "string" }
        },
        "required": [ "photoId", "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "read-text": {
      "schema": {
        "type": "object",
        "properties": {
          "photoId": { "type": "string" },
          "tenantId": { "type": "string" },
          "languages": {
            "type": "array",
            "items": { "type": "string" }
          }
        },
        "required": [ "photoId", "tenantId", "languages" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "scan-folder": {
      "schema": {
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "folder": { "type": "string" },
          "exclude": {
            "type": "array",
            "items": { "type": "string" }
          }
        },
        "required": [ "tenantId", "folder" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "thumbnail": {
      "schema": {
        "type": "object",
        "properties": {
          "photoId": { "type": "string" },
          "tenantId": { "type": "string" },
          "size": {
            "enum": [ "large", "small" ]
          }
        },
        "required": [ "photoId", "tenantId", "size" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "transcode-video": {
      "schema": {
        "type": "object",
        "properties": {
          "photoId": { "type": "string" },
          "tenantId": { "type": "string" },
          "codec": {
            "enum": [ "av1", "h264" ]
          }
        },
        "required": [ "photoId", "tenantId", "codec" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "welcome": {
      "schema": {
        "type": "object",
        "properties": {
          "userId": { "type": "string" },
          "tenantId": { "type": "string" }
        },
        "required": [ "userId", "tenantId" ],
        "x-queue-contract-undeclared": "keep"
      }
    },
    "write-sidecar": {
      "schema": {
        "type": "object",
        "properties": {
          "photoId": { "type": "string" },
          "tenantId": { "type": "string" },
          "rating": {
            "anyOf": [
              { "type": "number" },
              { "type": "null" }
            ]
          }
        },
        "required": [ "photoId", "tenantId", "rating" ],
        "x-queue-contract-undeclared": "keep"
      }
    }
  }
});
