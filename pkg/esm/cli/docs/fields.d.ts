import { html } from 'hono/html';
import type { Shape } from '../shapes/shape.js';
import type { Anchors } from './anchors.js';
export type Html = ReturnType<typeof html>;
export declare const joined: (parts: (Html | string)[], separator: string) => Html;
export declare const code: (text: string) => Promise<import("hono/utils/html").HtmlEscapedString> | import("hono/utils/html").HtmlEscapedString;
export declare const plural: (count: number, noun: string) => string;
export declare function renderShape(shape: Shape, anchors: Anchors): Html;
