export interface ActionOptions {
    /** Who takes the action, such as a user name. It is kept in the history, even after erasure. */
    readonly actor?: string | undefined;
    /** Reports what would happen, and changes nothing. */
    readonly dryRun?: boolean | undefined;
}
export interface Action {
    readonly actor: string | undefined;
    readonly isDryRun: boolean;
}
export declare function actionOf(options: ActionOptions | undefined, call: string): Action;
