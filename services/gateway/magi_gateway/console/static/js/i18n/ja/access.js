/** @type {typeof import("../en/access.js").access} */
export const access = {
  signIn: {
    title: "サインイン",
    lead: "組織のアカウントを使用してください。",
    ended: "セッションが終了しました。もう一度サインインすると、続きから再開できます。",
    withProvider: "シングルサインオンで続行",
    useKey: "代わりにキーを使う",
    needsKey: "このサーバーにはAPIキーが必要です。",
    keyKept: "キーはサインアウトするまでこのブラウザーに保存されます。",
    key: "APIキー",
    refused: "このキーは受け付けられませんでした。",
    failures: {
      stale: "時間切れか、別のブラウザーで始めたサインインです。もう一度お試しください。",
      denied: "サインインが取り消されたか、プロバイダーに拒否されました。",
      provider: "プロバイダーでのサインインに失敗しました。原因はゲートウェイのログにあります。",
      no_access:
        "所属するグループにはこのサーバーへのアクセス権がありません。管理者にご相談ください。",
      unavailable: "セッションを保存できませんでした。もう一度お試しください。",
    },
  },

  account: {
    signedInAs: "サインイン中:",
    signOut: "サインアウト",
    name: "名前",
    owner: "所有者",
    groups: "グループ",
    may: "できること",
    until: "有効期限",
    scopes: {
      ask: "質問",
      "read-all": "全案件の閲覧",
      approve: "保留中の案件の判断",
      admin: "管理",
    },
  },
};
