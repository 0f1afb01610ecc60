/** @type {typeof import("../en/ballots.js").ballots} */
export const ballots = {
  ballot: {
    name: "投票形式",
    kinds: { yes_no: "賛否", choice: "選択", ordered: "段階選択", rubric: "採点" },
    leads: {
      yes_no: "各席が賛成か反対に投票します。",
      choice: "各席が選択肢を1つ選びます。過半数に届くものがなければ保留になります。",
      ordered:
        "選択肢を段階の順に並べてください。オプションで「中央値」を選ぶと、真ん中の票で決まります。",
      rubric: "各席がすべての基準を採点します。中央値の加重平均が合格点に届けば承認です。",
    },
    placeholders: {
      yes_no: "賛否を問う質問を入力…",
      choice: "どれを選ぶべきかを質問…",
      ordered: "どの段階に当たるかを質問…",
      rubric: "何を採点するかを入力…",
    },
    fixed: (council, kind) => `合議体${council}の投票形式は「${kind}」に決まっています。`,
    looksLikeChoice: "どれを選ぶかを問う質問のようです。賛否の投票では答えが出ません。",
    makeChoice: "選択式にする",
    needsDefault:
      "この合議体は賛否で投票します。選択式にするには、オプションで合議体を変えてください。",

    options: "選択肢",
    optionsHint: "1行に1つ。説明も添えられます。\nP1：顧客が支払えない\nP2",
    needsTwo: "選択肢を2つ以上入力してください。",
    read: (count, names) => `選択肢（${count}件）：${names}`,
    optionCount: (count) => `選択肢${count}件`,
    withVotes: (name, votes) => `${name}（${votes}票）`,

    criterion: "基準",
    criterionNumber: (number) => `基準${number}`,
    description: "着眼点",
    worst: "最低点",
    best: "最高点",
    weight: "重み",
    add: "基準を追加",
    passMarkField: "合格点（0〜1）",
    passMark: (mark) => `合格点${mark}`,
    scale: (worst, best, weight) => `${worst}〜${best}点、重み${weight}`,
    median: "中央値",
    score: "得点",
    mark: "合格点",
  },
};
