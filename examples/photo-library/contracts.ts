// Written by `queue-contract schemas`. Change Payloads, and not this file.
// Fingerprint: e715a07db144aa95
import { defineCatalog } from "queue-contract";
import type { Payloads as Source } from "./jobs.js";

export const catalog = defineCatalog<Source>({
  "name": "photos",
  "contracts": {
    "read-metadata": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "photoId": { "type": "string" }
        },
        "required": [ "photoId", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "thumbnail": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "size": {
            "type": "string",
            "enum": [ "small", "large" ]
          },
          "tenantId": { "type": "string" },
          "photoId": { "type": "string" }
        },
        "required": [ "photoId", "size", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "detect-faces": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "photoId": { "type": "string" }
        },
        "required": [ "photoId", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "group-faces": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "faceIds": {
            "type": "array",
            "items": { "type": "string" }
          },
          "tenantId": { "type": "string" }
        },
        "required": [ "faceIds", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "read-text": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "languages": {
            "type": "array",
            "items": { "type": "string" }
          },
          "tenantId": { "type": "string" },
          "photoId": { "type": "string" }
        },
        "required": [ "languages", "photoId", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "geocode": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "position": {
            "type": "array",
            "minItems": 2,
            "items": [
              { "type": "number", "title": "latitude" },
              { "type": "number", "title": "longitude" }
            ],
            "maxItems": 2
          },
          "tenantId": { "type": "string" },
          "photoId": { "type": "string" }
        },
        "required": [ "photoId", "position", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "find-duplicates": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "photoId": { "type": "string" }
        },
        "required": [ "photoId", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "index-photo": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tags": {
            "type": "object",
            "additionalProperties": { "type": "string" }
          },
          "tenantId": { "type": "string" },
          "photoId": { "type": "string" }
        },
        "required": [ "photoId", "tags", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "write-sidecar": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "rating": {
            "type": [ "number", "null" ]
          },
          "tenantId": { "type": "string" },
          "photoId": { "type": "string" }
        },
        "required": [ "photoId", "rating", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "move-file": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "from": { "type": "string" },
          "to": { "type": "string" },
          "tenantId": { "type": "string" },
          "photoId": { "type": "string" }
        },
        "required": [ "from", "photoId", "tenantId", "to" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "delete-files": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "paths": {
            "type": "array",
            "items": { "type": "string" }
          },
          "tenantId": { "type": "string" }
        },
        "required": [ "paths", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "transcode-video": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "codec": {
            "type": "string",
            "enum": [ "h264", "av1" ]
          },
          "tenantId": { "type": "string" },
          "photoId": { "type": "string" }
        },
        "required": [ "codec", "photoId", "tenantId" ],
        "description": "It takes hours."
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "all-thumbnails": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "force": { "type": "boolean", "description": "Also redo the photos that have been done." }
        },
        "required": [ "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "all-faces": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "force": { "type": "boolean", "description": "Also redo the photos that have been done." }
        },
        "required": [ "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "all-metadata": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "force": { "type": "boolean", "description": "Also redo the photos that have been done." }
        },
        "required": [ "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "backfill": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" }
        },
        "required": [ "tenantId" ],
        "description": "It queues itself again, with the same payload, until no page is left."
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "scan-folder": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "folder": { "type": "string" },
          "exclude": {
            "type": "array",
            "items": { "type": "string" }
          },
          "tenantId": { "type": "string" }
        },
        "required": [ "folder", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "album-cover": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "albumId": { "type": "string" }
        },
        "required": [ "albumId", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "album-archive": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "requestedBy": { "type": "string" },
          "tenantId": { "type": "string" },
          "albumId": { "type": "string" }
        },
        "required": [ "albumId", "requestedBy", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "album-invite": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "email": { "type": "string" },
          "tenantId": { "type": "string" },
          "albumId": { "type": "string" }
        },
        "required": [ "albumId", "email", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "album-update": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "added": { "type": "number" },
          "tenantId": { "type": "string" },
          "albumId": { "type": "string" }
        },
        "required": [ "added", "albumId", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "welcome": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "userId": { "type": "string" }
        },
        "required": [ "tenantId", "userId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "export-user": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "userId": { "type": "string" }
        },
        "required": [ "tenantId", "userId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "delete-user": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "immediately": { "type": "boolean" },
          "tenantId": { "type": "string" },
          "userId": { "type": "string" }
        },
        "required": [ "tenantId", "userId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "memories": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "day": { "type": "string" },
          "tenantId": { "type": "string" },
          "userId": { "type": "string" }
        },
        "required": [ "day", "tenantId", "userId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "count-storage": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" }
        },
        "required": [ "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "charge": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "tenantId": { "type": "string" },
          "invoiceId": { "type": "string" },
          "cents": { "type": "number", "minimum": 1 },
          "currency": {
            "type": "string",
            "enum": [ "EUR", "USD" ]
          }
        },
        "required": [ "cents", "currency", "invoiceId", "tenantId" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "empty-trash": {
      "schema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
          "olderThanDays": { "type": "number" }
        },
        "required": [ "olderThanDays" ]
      },
      "unknownFields": "reject-on-publish-deep"
    },
    "clean-sessions": {
      "schema": { "$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {} },
      "unknownFields": "reject-on-publish-deep"
    },
    "check-version": {
      "schema": { "$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {} },
      "unknownFields": "reject-on-publish-deep"
    }
  }
});
