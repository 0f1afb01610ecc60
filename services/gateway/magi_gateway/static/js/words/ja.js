/** @type {typeof import("./en.js").en} */
export const ja = {
  otherLanguage: { code: "en", name: "English" },
  nav: { label: "ページ", ask: "質問", history: "履歴", settings: "設定" },
  skip: "本文へ移動",
  loading: "読み込み中…",
  retry: "再試行",
  cancel: "キャンセル",
  dismiss: "閉じる",
  noSuchPage: "このページはありません。",

  welcome: {
    title: "合議にかける",
    lead: "三つの人格が別々に検討し、投票します。理由も反対意見も、すべて読めます。",
    examples: [
      "不安定なテストが1件残ったまま、金曜にリリースすべきか？",
      "課金サービスをRustで書き直すべきか？",
      "チームで週休3日制を試すべきか？",
    ],
  },

  composer: {
    question: "質問",
    mode: "モード",
    placeholders: {
      judge: "賛否を問う質問を入力…",
      chat: "投票なしで三者に相談…",
      followup: "直前の判定について質問…",
    },
    needsRuling: "追加質問は判定のあとに使えます",
    send: "送信",
    stop: "停止",
    context: "資料",
    contextHint:
      "差分や計画書などの判断材料を貼り付けるか、テキストファイルをドロップしてください。",
    chooseFile: "ファイルを選択",
    removeContext: "取り除く",
    customised: "設定を変更中",
    files: {
      tooLarge: "リクエストの上限である512 KiBを超えています。",
      notText: "UTF-8のテキストではありません。UTF-8で保存し直すか、内容を貼り付けてください。",
      empty: "ファイルが空です。",
    },
  },

  modes: { judge: "審議", chat: "対話", followup: "追加質問" },
  votes: { approve: "賛成", reject: "反対", abstain: "棄権" },
  rulings: { approved: "承認", rejected: "否決", held: "保留" },
  statuses: {
    sending: "送信中",
    unsent: "未送信",
    running: "進行中",
    waiting: "人の判断待ち",
    completed: "回答済み",
    failed: "失敗",
    cancelled: "停止済み",
  },

  seat: {
    waiting: "待機中",
    working: "検討中",
    noVote: "投票なし",
    noAnswer: "回答なし",
    analysis: "分析",
    reasoning: "思考過程",
    confidence: "確信度",
  },

  ruling: {
    cost: "費用",
    costUnknown: "費用不明",
    tokens: (count) => `${count}トークン`,
    followUp: "この判定について質問",
  },

  turn: {
    noQuestion: "（リクエストを読み取れませんでした）",
    showAnalysis: "分析を表示",
    edit: "質問を編集",
    link: "リンク",
    copyLink: "リンクをコピー",
    copied: "コピーしました",
    export: "書き出し",
    delete: "削除",
    deleteTitle: "この案件を削除しますか？",
    deleteWarning: "質問、投票、回答が完全に削除されます。元には戻せません。",
  },

  conversation: {
    title: "会話",
    new: "新しい会話",
    clear: "消去",
    clearTitle: "この会話を消去しますか？",
    clearWarning: "三者はこの会話を忘れ、対話と追加質問は削除されます。判定は履歴に残ります。",
    alone:
      "この案件の会話は消去済みか、他の利用者のものです。ここで質問すると、新しい会話が始まります。",
  },

  history: {
    search: "検索",
    verdict: "判定",
    mode: "モード",
    split: "票",
    splits: { true: "票割れ", false: "全会一致" },
    since: "開始日",
    until: "終了日",
    any: "すべて",
    reset: "絞り込みを解除",
    more: "さらに表示",
    empty: "まだ案件がありません。質問するとここに残ります。",
    noMatch: "該当する案件はありません。",
    shown: (count) => `${count}件を表示`,
  },

  settings: {
    lead: "変更は入力と同時にこのブラウザーに保存され、ここから送る質問に適用されます。",
    role: "役割",
    description: "説明",
    model: "モデル",
    serverModel: "既定",
    tiers: { free: "無料", low: "低コスト", medium: "中コスト", high: "高コスト" },
    thinking: "拡張思考",
    cannotThink: "このモデルは拡張思考に対応していません。",
    budget: "思考の予算（トークン）",
    reset: "元に戻す",
  },

  agents: {
    states: { ready: "準備完了", loading: "読み込み中", failed: "失敗", offline: "オフライン" },
    unusable: "モデルを使えない人格があります",
    loading: "モデルを読み込んでいます",
    fallback: "モデルが未設定のため、ごく小さなローカルモデルで代用しています",
    fallbackLimits: "この判定は当てにしないでください。資料も受け付けません。",
    howToSet: "モデルを設定するには、次のいずれかの方法でMAGIを起動します。",
  },

  connection: {
    lost: "ゲートウェイに接続できません。再接続しています…",
    nothingLost: "進行中の案件は続きから表示されます。",
  },

  demo: {
    label: "リプレイ",
    banner:
      "以前に記録された案件です。モデルは動いておらず、いま何かを判定しているわけではありません。",
    title: "記録された案件を見る",
    all: "記録された案件の一覧",
  },

  signIn: {
    title: "サインイン",
    lead: "このサーバーにはAPIキーが必要です。キーはサインアウトするまでこのブラウザーに保存されます。",
    key: "APIキー",
    refused: "このキーは受け付けられませんでした。",
    signOut: "サインアウト",
  },

  problems: {
    unreachable: "ゲートウェイに接続できません",
    unexpected: "問題が発生しました",
    invalid_request: "リクエストが受け付けられませんでした",
    too_large: "リクエストが大きすぎます",
    conflict: "いまは実行できません",
    not_found: "見つかりません",
    unauthorized: "サインインしていません",
    forbidden: "権限がありません",
    rate_limited: "利用上限に達しました",
    unavailable: "利用できません",
    deadline_exceeded: "期限を過ぎました",
    bad_key: "モデルのキーが拒否されました",
    timeout: "モデルが時間内に応答しませんでした",
    refusal: "モデルが回答を拒否しました",
    cut_stream: "モデルの回答が途切れました",
    context_too_long: "モデルには長すぎます",
    invalid_output: "モデルの回答が不正でした",
    unsupported_language: "モデルがこの言語に対応していません",
    model_error: "モデルでエラーが発生しました",
  },
};
