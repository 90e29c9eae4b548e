import type { Secret } from "./secret.js";

/** Any JSON value. */
export type Json = string | number | boolean | null | Json[] | JsonObject;

/** A JSON object. */
export interface JsonObject {
  [key: string]: Json;
}

/** A value, or a promise of it. */
export type Awaitable<T> = T | PromiseLike<T>;

/** An object with no known fields. */
export type NoFields = Record<never, never>;

/** The return type of a function that returns nothing. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function without `return` is typed as void
export type Nothing = undefined | void;

/** The parts of `T` that JSON cannot hold. Recursive types are followed six levels down; the engine checks the rest. */
type NotJson<T, Depth extends unknown[] = []> = unknown extends T
  ? never
  : T extends Json | Secret | Nothing
    ? never
    : T extends bigint | symbol | Date | Uint8Array | ReadonlySet<unknown> | ((...parameters: never[]) => unknown)
      ? T
      : Depth["length"] extends 6
        ? never
        : T extends readonly (infer Element)[]
          ? NotJson<Element, [...Depth, 1]>
          : { [Key in keyof T]-?: NotJson<T[Key], [...Depth, 1]> }[keyof T];

/** Nothing more if `T` is JSON; otherwise a type whose key is the compiler's error message. */
export type MustBeJson<T> = [NotJson<T>] extends [never]
  ? unknown
  : { "must return plain JSON, but returns": NotJson<T> };

/** Like `MustBeJson`, for a step's output: an object or nothing. */
export type MustBeOutput<T> = unknown extends T
  ? unknown
  : [T] extends [Nothing]
    ? unknown
    : [Extract<T, readonly unknown[]>] extends [never]
      ? MustBeJson<T>
      : { "must return an object, such as { items }, but returns": T };

/** The fields that a step returning `Output` adds. They are optional if it may return nothing. */
export type FieldsOf<Output> = [Output] extends [Nothing]
  ? NoFields
  : [Extract<Output, Nothing>] extends [never]
    ? Output
    : Partial<Exclude<Output, Nothing>>;

type Same<A, B> = [A, B] extends [B, A] ? true : false;

/** The keys that both have, with different types. */
type Retyped<A, B> = {
  [Key in keyof A & keyof B]: Same<A[Key], B[Key]> extends true ? never : Key;
}[keyof A & keyof B];

type Overlaid<A, B> = { [Key in keyof A as Exclude<Key, keyof B>]: A[Key] } & Omit<B, keyof A> & {
    [Key in keyof A & keyof B]: NoFields extends Pick<B, Key> ? A[Key] | Exclude<B[Key], undefined> : B[Key];
  };

/**
 * `B` laid over `A`, shallowly. It is a plain intersection unless a field changes its type, because a mapped type
 * for every step reaches the compiler's depth limit in a long pipeline.
 */
export type Merge<A, B> = [Retyped<A, B>] extends [never] ? A & B : Overlaid<A, B>;

/** The fields of `Data` that were added to, or changed from, `Input`. */
export type Added<Input, Data> = Pick<Data, Exclude<keyof Data, keyof Input> | Retyped<Input, Data>>;
