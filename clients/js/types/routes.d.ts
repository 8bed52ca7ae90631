export type Paths = import("../types/api.js").paths;
export type Method = "get" | "post" | "put" | "patch" | "delete";
export type PathOf<M extends Method> = { [P in keyof Paths]: Paths[P][M] extends object ? P : never; }[keyof Paths];
export type BodyOf<Route> = Route extends {
    requestBody: {
        content: {
            "application/json": infer B;
        };
    };
} ? {
    body: B;
} : Route extends {
    requestBody?: {
        content: {
            "application/json": infer B;
        };
    };
} ? {
    body?: B;
} : {};
export type InputOf<Route> = (Route extends {
    parameters: infer P;
} ? Omit<P, "cookie"> : {}) & BodyOf<Route> & {
    signal?: AbortSignal;
};
export type ReplyOf<Route> = Route extends {
    responses: infer R;
} ? R[keyof R & (200 | 201 | 202)] extends {
    content: {
        "application/json": infer J;
    };
} ? (204 extends keyof R ? undefined : J) : never : never;
